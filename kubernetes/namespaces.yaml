apiVersion: v1
kind: Namespace
metadata:
  name: oxfleet
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Whoever can make a Pod can read its namespace's Secrets, so hosts have a namespace of their own.
apiVersion: v1
kind: Namespace
metadata:
  name: oxfleet-hosts
  labels:
    # The sandbox needs more than "baseline" allows. With "sandbox: none", "restricted" will do.
    pod-security.kubernetes.io/enforce: privileged
