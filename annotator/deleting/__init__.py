"""Deleting projects and documents, so that they can be restored for 30 days.

A deleted project is only marked as not whole. Deleted documents move to a hidden project of their
own, the bin, and their work to stand-ins for its authors. So no query has to ask what is deleted.
"""
