"""The roles that a channel can play, and the two sources of nuclei."""

NUCLEI, BRIGHTFIELD, OUTLINES = "nuclei", "brightfield", "outlines"
ORGANELLES = ("mitochondria", "er", "actin", NUCLEI)  # label values 1 to 4, as in the dissertation's Table 1
STAIN = "stain"
SOURCES = (STAIN, BRIGHTFIELD)


def truth_role(rule: str) -> str:
    """What a field must have for a rule to give it nuclei. The rule "outlines" takes the user's as they are."""
    return OUTLINES if rule == OUTLINES else NUCLEI


def roles_read_for(role: str) -> list[str]:
    """Outlines go with the image that they were drawn on."""
    return [OUTLINES, NUCLEI, BRIGHTFIELD] if role == OUTLINES else [role]
