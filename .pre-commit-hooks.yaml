- id: yarndoc
  name: yarndoc lint
  description: Check Oozie apps and YARN configuration.
  language: golang
  entry: yarndoc lint
  # A change to one file can break another, so the whole tree is linted.
  pass_filenames: false
  files: '\.(xml|properties)$|(^|/)(\.yarndoc\.ya?ml|spark-defaults\.conf)$'
