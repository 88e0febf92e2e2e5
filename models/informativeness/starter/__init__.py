"""The parts that only the starter has: ensembles by language, and a network for English."""
