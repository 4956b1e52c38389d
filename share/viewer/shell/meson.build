viewer_files += files('canvas.js', 'colour.js', 'command.js', 'controls.js', 'dom.js', 'format.js', 'header.js', 'main.js', 'names.js',
  'state.js', 'tooltip.js', 'theme.css', 'shell.css')
