site_name: fastlife
site_description: Conway's Game of Life for NumPy
site_dir: build/site
theme: readthedocs
exclude_docs: pypi.md
nav:
  - index.md
  - tutorial.md
  - gallery.md
  - two-passes.md
  - recipes.md
  - arrays.md
  - rules.md
  - plane.md
  - objects.md
  - command-line.md
  - dask.md
  - reference.md
  - performance.md
  - platforms.md
  - architecture.md
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            show_root_heading: true
            show_source: false
