# @summary Installs a site's HTCondor sources, and compiles them for this host.
#
# @param sources The directory of sources, as a file resource's `source`.
# @param source_dir Where they go on the host. Whatever else is in this directory is removed.
# @param source_mode Their mode.
# @param base The packaged tree. With '', the output is a whole configuration.
# @param output The file to write.
# @param options Extra arguments for `macroc compile`, such as ['--probe', 'gpu', '--strict'].
# @param static_file A file from `make static` to copy to `program`, as a `source`.
# @param program macroc on the host.
# @param reconfig Whether to tell the daemons when the output has changed.
# @param reconfig_command How to tell them.
# @param search_path Where programs are looked for.
class macroc (
  String[1]           $sources          = 'puppet:///modules/macroc/site',
  Pattern[/\A\/./]    $source_dir       = '/etc/macroc/site',
  String[1]           $source_mode      = '0644',
  String              $base             = '/etc/condor/condor_config',
  Pattern[/\A\/./]    $output           = '/etc/condor/config.d/99-macroc.conf',
  Array[String[1]]    $options          = [],
  Optional[String[1]] $static_file      = undef,
  String[1]           $program          = if $static_file { '/usr/local/bin/macroc' } else { 'macroc' },
  Boolean             $reconfig         = true,
  Array[String[1], 1] $reconfig_command = ['condor_reconfig'],
  String[1]           $search_path      = '/usr/local/bin:/usr/bin:/usr/sbin:/bin',
) {
  if index($output, regsubst($source_dir, '/*\z', '/')) == 0 {
    fail('macroc: source_dir is emptied, so it must not hold the output')
  }

  # A file resource makes no parents, and the site may manage this one itself.
  exec { 'macroc source directory':
    command => ['mkdir', '-p', $source_dir],
    creates => $source_dir,
    path    => $search_path,
    umask   => '022',
  }

  file { $source_dir:
    ensure  => directory,
    source  => $sources,
    mode    => $source_mode,
    links   => follow,
    recurse => true,
    purge   => true,
    force   => true,
    require => Exec['macroc source directory'],
  }

  if $static_file {
    file { $program:
      ensure => file,
      source => $static_file,
      mode   => '0755',
      before => Exec['macroc compile'],
    }
  }

  $base_words = if $base == '' { [] } else { ['--base', $base] }
  $compile = [$program, 'compile', $source_dir, '--output', $output] + $base_words + $options

  # `cwd` would fail --noop on a new host, which has neither the directory nor the program yet.
  $in_source_dir = ['sh', '-c', 'cd "$0" && exec "$@"', $source_dir]

  # Evaluated on every run: the host's facts may have changed, and a broken source must keep failing.
  exec { 'macroc compile':
    command   => $in_source_dir + $compile,
    unless    => [$in_source_dir + $compile + ['--check']],
    path      => $search_path,
    umask     => '022',
    logoutput => true,
    require   => File[$source_dir],
  }

  if $reconfig {
    # The marker outlasts a failure, after which the next run sees no change.
    $marker = "${regsubst($source_dir, '/+$', '')}.reconfig-pending"

    exec { 'macroc mark reconfig':
      command     => ['touch', $marker],
      path        => $search_path,
      refreshonly => true,
      subscribe   => Exec['macroc compile'],
    }

    exec { 'macroc reconfig':
      command => ['sh', '-c', '"$@" && rm "$0"', $marker] + $reconfig_command,
      onlyif  => [['test', '-e', $marker]],
      path    => $search_path,
      require => Exec['macroc mark reconfig'],
    }
  }
}
