# Hooks for https://pre-commit.com, which builds ptxlint with pip. The program uses every core by itself.
# Any file may be compiled as CUDA, or be included by one that is; the program tells which are.
- id: ptxlint
  name: ptxlint
  description: Check the CUDA and PTX files that a change touches.
  entry: ptxlint --changed
  language: python
  types: [text]
  require_serial: true

- id: ptxlint-build
  name: ptxlint
  description: The same, but only with the flags in build/compile_commands.json.
  entry: ptxlint --changed
  args: [-p, build]
  language: python
  types: [text]
  require_serial: true
