"""The closed classes of English words that mining, parsing and wording share."""

# The prepositions come in two halves. The first relate one participant to another, and can change how each feels:
# "running from a dog". The second give only a path or a position: "running across a field".
RELATION_PREPOSITIONS = {"after", "against", "at", "behind", "for", "from", "in", "into", "on", "to", "toward", "with"}
PATH_PREPOSITIONS = {
    "across", "along", "around", "down", "inside", "off", "onto", "out of", "over", "past", "through", "towards",
    "under", "up",
}  # fmt: skip
PREPOSITIONS = RELATION_PREPOSITIONS | PATH_PREPOSITIONS
PARTICLES = {"apart", "around", "away", "back", "down", "in", "off", "on", "out", "over", "together", "up"}
DETERMINERS = {"a", "an", "the", "some", "his", "her", "its", "their", "another"}
VERB_MARKERS = {"to", "is", "are"}  # these may come before a verb: "to run", "is running"
TOPIC_PREPOSITION = "about"  # what follows it takes no part, and need not be in view
FUNCTION_WORDS = {*PREPOSITIONS, *PARTICLES, *DETERMINERS, *VERB_MARKERS, "and", "being", "by", "of"}
COLOURS = ("black", "white", "red", "blue", "green", "yellow", "brown", "grey", "orange", "pink")
