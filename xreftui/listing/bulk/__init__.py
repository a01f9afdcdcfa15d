"""The fast paths: whole blocks of lines read with numpy. Each gives exactly what the line reader would."""
