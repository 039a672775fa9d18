"""What experiments and evolutions share: instances, fingerprints, workers and statistics."""
