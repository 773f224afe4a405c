# The look of the rulebook site. Any setting of Material for MkDocs may be added: a logo, colours, more pages.
site_name: %%yaml_title%%
# Once it is published, give its address, which the feed of patch notes needs:
# site_url: https://example.github.io/%%name%%/
theme:
  name: material
plugins:
  - rulewright
