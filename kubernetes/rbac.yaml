# Only the provisioning role talks to the cluster.
apiVersion: v1
kind: ServiceAccount
metadata: { name: provisioning, namespace: oxfleet }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: oxfleet-provisioning, namespace: oxfleet-hosts }
rules:
  - { apiGroups: [""], resources: [pods], verbs: [create, get, list, delete] }
  - { apiGroups: [""], resources: [secrets], verbs: [create] }
  - { apiGroups: [""], resources: [resourcequotas], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: oxfleet-provisioning, namespace: oxfleet-hosts }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: oxfleet-provisioning }
subjects:
  - { kind: ServiceAccount, name: provisioning, namespace: oxfleet }
