module_sources = files('module_kinds.c', 'modules.c', 'symbols.c')
loader_sources = module_sources + files('module_record.c', 'next.c', 'redirect.c')
