"""What was published in earlier months, how it did, and why the forecast has moved since."""
