- id: cmp-check
  name: cmp check
  description: Render and validate every Argo CD app in the repository.
  language: golang
  entry: cmp check
  # A change to one file can break any app that uses it.
  pass_filenames: false
  always_run: true
