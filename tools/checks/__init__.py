"""What ``tools/test`` runs."""
