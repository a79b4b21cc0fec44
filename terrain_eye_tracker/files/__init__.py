"""Pictures, video, bags and tables."""
