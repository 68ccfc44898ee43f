# All that the harness needs in its namespace. See reference/kubernetes.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: agent-lab
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete]
  # A WebSocket needs get, and from Kubernetes 1.35 also create.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, patch]
---
# It matters only where pods may not have NET_ADMIN.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: agent-lab
spec:
  podSelector:
    matchLabels:
      agent-lab.network: closed
  policyTypes: [Ingress, Egress]
