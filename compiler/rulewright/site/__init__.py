"""The rulebook site: pages, charts, assets and the MkDocs plugin."""
