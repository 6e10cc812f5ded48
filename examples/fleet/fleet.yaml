# This template passes cfn-lint, and has never been deployed. Read it before you pay for it.
AWSTemplateFormatVersion: "2010-09-09"
Description: A bucket, roles and a spot queue of AWS Batch for "warcmill plan --emit batch". Deploy it in us-east-1, where Common Crawl is.

Parameters:
  Subnets:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Subnets in several zones. Private ones need an S3 gateway endpoint, and a crawl needs public ones or a NAT gateway.
  Vpc:
    Type: AWS::EC2::VPC::Id
    Description: The VPC of those subnets.
  MaxCores:
    Type: Number
    Default: 256
    MinValue: 4
    Description: The most cores that run at once.
  DiskSize:
    Type: Number
    Default: 200
    MinValue: 30
    Description: GiB of disk for each instance, which its shards share for temporary files.

Resources:
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - Id: uploads-of-lost-machines
            Status: Enabled
            AbortIncompleteMultipartUpload:
              DaysAfterInitiation: 1

  JobRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal:
              Service: ecs-tasks.amazonaws.com
      Policies:
        - PolicyName: runs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: ReadCommonCrawl
                Effect: Allow
                Action: s3:GetObject
                Resource: !Sub arn:${AWS::Partition}:s3:::commoncrawl/*
              - Sid: TellMissingFromForbidden
                Effect: Allow
                Action: s3:ListBucket
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::commoncrawl
                  - !GetAtt Bucket.Arn
              - Sid: KeepRuns
                Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:DeleteObject, s3:AbortMultipartUpload, s3:ListMultipartUploadParts]
                Resource: !Sub ${Bucket.Arn}/runs/*
              - Sid: FindUploadsOfLostMachines
                Effect: Allow
                Action: s3:ListBucketMultipartUploads
                Resource: !GetAtt Bucket.Arn

  InstanceRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal:
              Service: ec2.amazonaws.com
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonEC2ContainerServiceforEC2Role

  InstanceProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles: [!Ref InstanceRole]

  SecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Workers of warcmill, which accept no connection
      VpcId: !Ref Vpc

  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        # With one hop, a container could not see the spot notice.
        MetadataOptions:
          HttpTokens: required
          HttpPutResponseHopLimit: 2
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              VolumeSize: !Ref DiskSize
              VolumeType: gp3
              Encrypted: true

  SpotMachines:
    Type: AWS::Batch::ComputeEnvironment
    Properties:
      Type: MANAGED
      ComputeResources:
        Type: SPOT
        AllocationStrategy: SPOT_PRICE_CAPACITY_OPTIMIZED
        MinvCpus: 0
        MaxvCpus: !Ref MaxCores
        # For an arm64 image, take c7g and m7g.
        InstanceTypes: [c6a, c6i, c7a, c7i, m6a, m6i]
        InstanceRole: !GetAtt InstanceProfile.Arn
        Subnets: !Ref Subnets
        SecurityGroupIds: [!Ref SecurityGroup]
        LaunchTemplate:
          LaunchTemplateId: !Ref LaunchTemplate
          Version: !GetAtt LaunchTemplate.LatestVersionNumber
        Tags:
          warcmill-fleet: !Ref AWS::StackName

  SpotQueue:
    Type: AWS::Batch::JobQueue
    Properties:
      Priority: 1
      ComputeEnvironmentOrder:
        - Order: 1
          ComputeEnvironment: !Ref SpotMachines

Outputs:
  Runs:
    Description: Give -o a name below this.
    Value: !Sub s3://${Bucket}/runs/
  Queue:
    Description: For --queue.
    Value: !Ref SpotQueue
  Role:
    Description: For --role.
    Value: !GetAtt JobRole.Arn
