site_name: Border Wars
theme:
  name: material
plugins:
  - rulewright
validation:
  anchors: warn
