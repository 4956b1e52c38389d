# bash-completion looks a command up by its name.
foreach command : ['patan', 'tracerec']
  install_data('patan.bash', rename: command, install_dir: get_option('datadir') / 'bash-completion/completions')
endforeach
