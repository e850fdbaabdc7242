"""Annotations in other formats: `vidtext export`, and the table and captions that `annotate` can write as it ends."""
