"""Finding what repeats in transcripts, with no store."""
