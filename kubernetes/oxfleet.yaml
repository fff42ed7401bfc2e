# Add your model, lanes and repositories. Their keys go in the Secret.
publicUrl: http://api.oxfleet.svc:4141
pools:
  - name: cluster
    kind: kubernetes
    namespace: oxfleet-hosts
    image: registry.example.com/oxfleet:1
    maxPods: 15
