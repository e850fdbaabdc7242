"""How much time and memory vidtext takes."""
