viewer_files += files('findings.js', 'memory.js', 'post_mortem.js', 'run.js',
  'tables.js', 'time_spent.js', 'view.js', 'overview.css')
