"""Plans from detectors with a few labels of their own, which no shipped fit has seen."""
