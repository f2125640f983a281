"""What comes after segmentation: association, classification and concordance."""
