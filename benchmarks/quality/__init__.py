"""How often vidtext is right."""
