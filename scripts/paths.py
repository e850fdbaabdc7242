"""Where the project and the research data are."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "cockatoo.mp4"
DATA = ROOT.parent / "shared" / "data"
