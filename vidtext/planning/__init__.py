"""Chooses the subject, verb and object that the evidence and the text together make likeliest."""
