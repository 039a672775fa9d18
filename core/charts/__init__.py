"""Pieces of Vega-Lite that all charts share, and saving a chart as a picture or a page."""
