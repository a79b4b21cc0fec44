"""Files, bags and cameras in; overlays and tables out."""
