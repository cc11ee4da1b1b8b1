"""Public data shapes, shared by the service and the SDK. They import pydantic and nothing heavier.

Every command and function pays for the shapes that it imports, so a module holds what is used together. Annotations are
not postponed here, because pydantic would then have to compile each one.
"""
