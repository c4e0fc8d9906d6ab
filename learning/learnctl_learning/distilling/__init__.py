"""What `observe`, `distill`, `reflect` and `propose` ask, and the checks on the replies."""
