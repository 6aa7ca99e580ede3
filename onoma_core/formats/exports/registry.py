"""The export formats by name. Nothing is imported here, since the command's help lists them."""

# For each file that a format writes, its suffix and its writer in this package. The first is the main one.
FORMATS = {
    "conll": {".conll": "tokens:write_conll"},
    "csv": {".csv": "rows:write_csv"},
    "parquet": {".parquet": "rows:write_parquet"},
    "spacy": {".spacy": "spacy_docs:write_doc_bin"},
    "label-studio": {".json": "label_studio:write_tasks", ".xml": "label_studio:write_interface"},
    "huggingface": {".parquet": "tokens:write_hugging_face"},
    "jsonl": {".jsonl": "rows:write_jsonl"},
}
