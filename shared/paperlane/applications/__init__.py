"""Applications: which `ocr` jobs form one, the list of them, and the links through which applicants send files."""
