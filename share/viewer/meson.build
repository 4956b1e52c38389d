# Each folder adds its modules and style sheets.
viewer_files = []
foreach folder : ['shell', 'model', 'overview', 'cube', 'over_time', 'timeline', 'messages', 'data', 'files', 'diff',
  'scaling']
  subdir(folder)
endforeach

viewer_source = custom_target('viewer', input: viewer_files, output: 'viewer.c',
  command: [python, files('bundle.py'), '@OUTPUT@', '@INPUT@'])
