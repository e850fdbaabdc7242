"""The built-in detectors. The core finds them through entry points, as it does anyone's."""
