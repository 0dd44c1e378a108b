"""How far each condition lies from the controls, and whether chance could explain it."""
