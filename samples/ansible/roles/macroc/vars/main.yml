macroc_compile_words: >-
  {{ ['compile', '--output', macroc_output]
     + (['--base', macroc_base] if macroc_base else [])
     + (['--diff'] if ansible_diff_mode else [])
     + macroc_options }}
