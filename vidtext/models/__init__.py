"""Fetches networks, builds their OpenVINO graphs, and runs them."""
