"""Checks what is said of one scene in many forms: reference.mp4, and same/, partial/, refused/ and blank/.

To make the folder: ../shared/awkward-videos ../shared/data/msvd/clips/TZ860P4iTaM_15_28.avi FOLDER
"""

import argparse
import sys

import vidtext


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    arguments = parser.parse_args()
    annotations = {annotation.path: annotation for annotation in vidtext.annotate(arguments.folder)}
    reference = annotations.pop("reference.mp4")
    print(f"reference.mp4: {reference.sentence}")
    wrong = 0
    for path, found in sorted(annotations.items()):
        right = {
            "same": (found.subject, found.verb) == (reference.subject, reference.verb),
            "partial": not found.error and any("decoded" in warning for warning in found.warnings),
            "refused": bool(found.error),
            "blank": not (found.error or found.subject or found.verb or found.mental_states),
        }.get(path.split("/")[0], False)
        if not right:
            wrong += 1
            print(f"wrong: {path}: {found.error or found.sentence}")
    print(f"{len(annotations) - wrong} of {len(annotations)} are right")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
