# A harness whose network is open has its Pod's. That reaches DNS, the API and the internet, and nothing reaches it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: hosts, namespace: oxfleet-hosts }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: oxfleet } }
          podSelector: { matchLabels: { app.kubernetes.io/component: api } }
      ports: [{ port: 4141 }]
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
