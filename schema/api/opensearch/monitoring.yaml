# The metrics plugin and its ServiceMonitor.

Monitoring:
  fields:
    enable boolean: Whether to install the exporter plugin and create a ServiceMonitor.
    pluginUrl string: Where to download the exporter plugin.
    monitoringUserSecret string: Secret with the username and password that Prometheus signs in with.
    scrapeInterval string: Time from one scrape to the next, such as 30s.
    labels map[string]string: Labels for the ServiceMonitor.
    tlsConfig TLS: How Prometheus checks the nodes' certificates.
    relabelings []Relabeling: Rewrites a target's labels before it is scraped.
    metricRelabelings []Relabeling: Rewrites a sample's labels before it is stored.

TLS:
  fields:
    serverName string: Name to expect in the certificate.
    insecureSkipVerify boolean: Accepts any certificate.

Relabeling:
  fields:
    action string:
      doc: What to do with the labels.
      default: replace
      enum: [replace, Replace, keep, Keep, drop, Drop, hashmod, HashMod, labelmap, LabelMap, labeldrop, LabelDrop,
             labelkeep, LabelKeep, lowercase, Lowercase, uppercase, Uppercase, keepequal, KeepEqual, dropequal, DropEqual]
    sourceLabels []LabelName: Labels whose values are joined to form the input.
    separator string: What stands between those values.
    regex string: Pattern that the input must match.
    replacement string: The value to write, which may use the pattern's groups.
    targetLabel string: The label to write.
    modulus int64: Divisor for hashmod.

LabelName:
  type: string
  pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
