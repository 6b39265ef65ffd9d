#!/bin/sh
# Holds a Pod's namespaces.
exec sleep infinity
