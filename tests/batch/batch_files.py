"""Makes what students hand in, and reads what a batch writes."""

import csv
import io
import json
import zipfile


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": code})


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def grades(out):
    return {row[0]: row[1:] for row in rows(out / "grades.csv")[1:]}


def finals(out):
    header, *students = rows(out / "final.csv")
    return {row[0]: row[header.index("final_score")] for row in students}
