# See docs/kubernetes.md. It needs a Secret named oxfleet, and your own image here and in oxfleet.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [namespaces.yaml, rbac.yaml, network-policy.yaml, api.yaml, workers.yaml]

images:
  - { name: oxfleet, newName: registry.example.com/oxfleet, newTag: "1" }

# A change to the config restarts every role.
configMapGenerator:
  - { name: oxfleet, namespace: oxfleet, files: [oxfleet.yaml] }

patches:
  - { path: every-role.yaml, target: { kind: Deployment } }
