"""Folders of clips: the stored annotations, and annotating, searching, exporting and reporting on them."""
