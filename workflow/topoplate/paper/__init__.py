"""The tables and figures of a paper. The config names them; nothing here knows their numbers."""
