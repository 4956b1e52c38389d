viewer_files += files('devices.js', 'findings.js', 'memory.js', 'placement.js', 'post_mortem.js',
  'prediction.js', 'run.js', 'tables.js', 'time_spent.js', 'view.js', 'overview.css')
