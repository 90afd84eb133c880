name: upload-artifact stand-in
description: Keeps the files in a folder that the test reads.
inputs:
  name: { description: The artifact's name., default: artifact }
  path: { description: "Files, folders or globs, one per line; ! excludes.", required: true }
  if-no-files-found: { description: "warn, error or ignore.", default: warn }
  overwrite: { description: Replace an artifact of the same name., default: "false" }
  include-hidden-files: { description: Keep files whose names start with a dot., default: "false" }
  retention-days: { description: Ignored. }
  compression-level: { description: Ignored. }
runs:
  using: node20
  main: upload.mjs
