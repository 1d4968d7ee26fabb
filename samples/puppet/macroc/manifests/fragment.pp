# @summary For a tree that the daemons read as it is: one file, checked in its place before it is
#   installed. The title is its path.
#
# @param content Its text.
# @param condor_config The tree's root file.
# @param program macroc on the host, as an absolute path.
define macroc::fragment (
  String           $content,
  Pattern[/\A\/./] $condor_config = '/etc/condor/condor_config',
  Pattern[/\A\/./] $program       = '/usr/bin/macroc',
) {
  file { $title:
    ensure       => file,
    content      => $content,
    mode         => '0644',
    validate_cmd => "'${program}' compile --check --native '${condor_config}' '%' --as '${title}'",
  }
}
