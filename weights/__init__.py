"""Knowledge mined from text. manifest.json says from what, and how to rebuild it."""
