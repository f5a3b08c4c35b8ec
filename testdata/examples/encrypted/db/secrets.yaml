# The manual checks this file without a key. Its long lines are cut short, so no key decrypts it.
password: ENC[AES256_GCM,data:3wLCH13N7Q==,iv:oENlfn7D,tag:2jlBf33H,type:str]
sops:
    age:
        - recipient: age1076un0cvc9mk
          enc: YWdlLWVuY3J5cHRp
    lastmodified: "2026-01-05T10:00:00Z"
    mac: ENC[AES256_GCM,data:fDHusTh1,iv:QcI3JHqH,tag:nLfAntrZ,type:str]
    version: 3.13.1
