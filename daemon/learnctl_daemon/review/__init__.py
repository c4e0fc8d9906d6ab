"""The review queue, and the pass that proposes instructions."""
